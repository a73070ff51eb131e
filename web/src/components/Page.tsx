import { type ReactNode, useEffect } from "react";

interface Props {
  title: string;
  about?: ReactNode;
  tools?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, tools, children }: Props) {
  useEffect(() => {
    document.title = `${title} · Wick`;
  }, [title]);
  return (
    <>
      <div className="heading">
        <div>
          <h1>{title}</h1>
          {about && <p className="muted">{about}</p>}
        </div>
        {tools && <div className="row">{tools}</div>}
      </div>
      {children}
    </>
  );
}
